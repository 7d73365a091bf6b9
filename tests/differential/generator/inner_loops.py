"""Inner loops: their bounds, their clauses, and what their iterations may touch. scratch.py has those over arrays."""
import zlib
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from .accumulators import Combination, Sum, operand_type
from .datatypes import INT, INT16, INT64, LONG, SIZE, UINT8, UNSIGNED, Record
from .extremes import Extreme
from .forms import STATEMENTS
from .memory import OWNED, Pointer, Space
from .stores import store_unread, take_unread
from .text import braced, either
from .values import Value, arithmetic, atom, below, cast, constant, divided

MOST_REPEATS = 10000  # Of a statement, in one iteration of the kernel.
_MOST_WORK = 40000  # Of a statement, in one launch.
_RAGGED_ITEMS = 300  # Most of their rows are short.
# The order of folding changes after 16, 256 and 8192 trips, and its lanes start again after each 32.
_SHORT_TRIPS = (1, 2, 3, 4, 7, 8, 8, 15, 16)
TRIPS = _SHORT_TRIPS + (17, 27, 31, 32, 33, 64, 65, 100, 255, 256, 257, 290, 768, 1025, 8191, 8192, 8193, 9220)
_INDICES = (INT,) * 6 + (LONG, SIZE, SIZE, UNSIGNED, INT16, UINT8)


class Range(NamedTuple):
    index: Value
    begin: str
    end: str
    most_trips: int


@dataclass(eq=False)
class Slice(Pointer):
    """The one element of an array that belongs to an iteration of an inner loop."""
    index: str = '0'

    def subscript(self, k, slot, cell=None):
        return slot.bare if self.is_moved else self.index


def new_slice(k, t, array, index):
    """Lets the rest of the loop's body read and write `array[index]`."""
    k.own_spaces.append(Space(OWNED, t, stride=-len(k.cursors) - 1))  # With such a stride, no pointer is like it.
    k.cursors.append(Slice(k.own_spaces[-1], t, 1, False, array, index=index))
    return k.cursors[-1]


def fitting_trips(k, choices=TRIPS):
    return k.pick([n for n in choices if n * k.repeats <= MOST_REPEATS] or [1])


def _count(k, most):
    """A trip count up to `most`: constant, or the same in all of a launch, or different in each iteration."""
    way = k.random.randrange(5)
    if way < 2:
        return constant(most)
    if way == 2:
        return arithmetic('-', constant(most), k.flag())
    varying = k.pick([local for local in k.locals if local.text.startswith('lane')] + [k.grid.cell])
    return arithmetic('-', constant(most), cast(below(cast(varying, UNSIGNED), k.pick([4, most + 3])), INT))


def counted(k, most, is_whole=False):
    """A range from 0 of `most` trips; or, unless `is_whole`, perhaps of fewer."""
    t = k.pick([t for t in _INDICES if t.most >= most - 1])
    count = constant(most) if is_whole else _count(k, most)
    end = f'ambi_max({count.bare}, 0)' if count.least < 0 and not t.is_signed and t.size >= 4 else count.bare
    if is_whole and k.chance(.3):
        end = f'{most} + ({k.flag()} >> 4)'
    return Range(atom(k.fresh('lane'), t, (0, most - 1)), '0', end, most)


def shifted(k, most):
    """A range that may start anywhere in its index's type, and end at that type's limit."""
    t = k.pick([INT, INT, INT, INT64, UNSIGNED])
    first = k.pick([1, 5, t.most - most] + [-most // 2, t.least + 16] * t.is_signed)
    count = _count(k, most)
    start = f'({t}){first}' + 'u' * (not t.is_signed) if abs(first) > 2**30 else str(first)
    end = f'{start} + ' + (f'ambi_max({count.bare}, {-8 * t.is_signed})' if count.least < 0 else str(count))
    return Range(atom(k.fresh('lane'), t, (first, first + most - 1)), start, end, most)


def _model(k, a, trips):
    """The reference's description of one accumulator, for harness/lanes.h."""
    word = f'{zlib.crc32(f"{a.type} {a.identity} {a.merge}".encode()):x}'
    t = a.type
    clear = f'static void clear_{word}(void *to) {{ *({t} *)to = {a.identity}; }}'
    merge = (f'static void merge_{word}(void *to, const void *from) {{ '
             f'{t} a = *({t} *)to, b = *(const {t} *)from; *({t} *)to = {a.merge}; }}')
    k.share(f'order_{word}', either('', f'{clear}\n{merge}'))
    return f'{{&{a.name}, sizeof({a.type}), {a.count}, clear_{word}, merge_{word}, {trips}}}'


def loop_text(k, r, clauses, body):
    """AMBI_FOR in the kernel. The reference has C's loop, which it first runs empty to count the trips."""
    j, t = r.index, r.index.type
    header = f'AMBI_FOR({", ".join([f"{t} {j}", r.begin, r.end] + [a.declaration for a in clauses])}) '
    folds = {f'{j}_{a.name}': _model(k, a, f'{j}_trips') for a in clauses if a.merge}
    plain = f'for (__typeof__(+{j}_first) {j}_at = {j}_first; {j}_at < {j}_end; {j}_at++)'
    before = (f'{{ {t} {j}_first = {r.begin}; __auto_type {j}_end = {r.end}; size_t {j}_trips = 0; '
              f'{plain} {j}_trips++; ' +
              ''.join(f'inner_fold {name} = {model}; ' for name, model in folds.items()) +
              f'{plain} {{ {t} {j} = {j}_at; ' + ''.join(f'enter_iteration(&{name}); ' for name in folds))
    return either(header, before) + body + either('', ' } ' + ''.join(f'leave_loop(&{name}); ' for name in folds) + '}')


@contextmanager
def iterations(k, r, clauses):
    """Within this, what was declared before can only be read. Accumulators that no clause names are mostly hidden,
    since folding into one makes the loop serial."""
    outer = k.accumulators, k.own_spaces, k.busy_spaces
    unnamed = [a for a in k.accumulators if a not in clauses and not a.is_folded_once and k.chance(.1)]
    with k.scope(r.most_trips):
        k.accumulators, k.own_spaces, k.busy_spaces, k.variables = clauses + unnamed, [], k.busy_spaces[:], []
        k.locals.append(r.index)
        k.most_items = min(k.most_items, max(_MOST_WORK // k.repeats, 5))
        yield
    k.accumulators, k.own_spaces, k.busy_spaces = outer


def _old_value(k, a):
    if isinstance(a.type, Record):
        return f'{{{", ".join(k.value_for(scalar, 0).bare for _, scalar in a.type.members)}}}'
    value = divided('%', k.value(INT, 0), constant(1000)) if a.bounds else k.value_for(a.type, 0)
    return f'{{{value.bare}}}' if a.count > 1 else value.bare


def _results(k, a):
    """Locals with all that the accumulator holds. Statements outside its loop use these, and never its own name."""
    elements = [f'{a.name}[{e}]' for e in range(a.count)] if a.count > 1 else [a.name]
    for element in elements:
        for selector, scalar in a.type.members:
            k.add_local(atom(element + selector, scalar))


@contextmanager
def accumulating(k, lines, count):
    """Appends new accumulators' declarations, and gives a loop's clauses: those, and some of an outer loop's."""
    fresh = [k.pick((Sum,) * 4 + (Extreme,) * 2 + (Combination,))(k, is_local=True) for _ in range(count)]
    lines += [f'{a.type} {a.name}{f"[{a.count}]" * (a.count > 1)} = {_old_value(k, a)};' for a in fresh]
    outer = [a for a in k.accumulators if a.is_local and not a.is_folded_once and k.chance(.6)]
    yield (fresh + outer)[:8]
    for a in fresh:
        _results(k, a)


def rest_of_body(k, depth, clauses, own, outer_locals):
    """Any statements, and then some that leave no accumulator or local unused. `own` is the iteration's Slice."""
    lines = [f'if ({k.condition().bare}) continue;'] * k.chance(.2) + k.statements(k.pick([0, 1, 1, 2]), depth - 1)
    lines += store_unread(k, outer_locals) if k.chance(.5) or not clauses else []
    for a in clauses:
        t = operand_type(a)
        value = arithmetic('+', cast(own.place(k), t), take_unread(k, t, outer_locals) or k.value(t, 0))
        lines.append(a.fold(k, value))
    return lines


def _private_element(k, index):
    """A statement that declares an element of the iteration's own, whose value depends on the index; and its Slice."""
    t, name = k.pick([k.main, k.main, INT]), k.fresh('own')
    spread = arithmetic('*', cast(below(cast(index, UNSIGNED), 1021), INT), constant(k.pick([1, 3, 37])))
    value = cast(arithmetic('*' if t.is_real else '+', k.value(t, 1), spread), t)
    return f'{t} {name}[1] = {{{value.bare}}};', new_slice(k, t, name, '0')


def _reduction(k, depth, clauses, r=None):
    may_nest = r is None
    r = r or k.pick([counted, counted, shifted])(k, fitting_trips(k))
    outer_locals = k.locals + [r.index]
    with iterations(k, r, clauses):
        if may_nest and k.chance(.2) and not any(a.is_folded_once for a in clauses) and k.repeats * 2 <= MOST_REPEATS:
            body = _reduction(k, depth, [a for a in clauses if k.chance(.9)] or clauses)
        else:
            declaration, own = _private_element(k, r.index)
            body = braced([declaration] + rest_of_body(k, depth, clauses, own, outer_locals))
    return loop_text(k, r, clauses, body)


@STATEMENTS.form('inner', 5)
def reduction(k, depth):
    if not depth:
        return None
    lines = []
    with accumulating(k, lines, k.pick([1, 1, 1, 1, 2, 2, 3] + [8] * k.chance(.3))) as clauses:
        lines.append(_reduction(k, depth, clauses))
    return lines


def ragged_rows(k):
    """Loops of one length, which differs among iterations as a sparse matrix's rows do. Elastic teams take these."""
    mix, length, first = k.fresh('mix'), k.fresh('length'), k.pick([0, 0, 3])
    lines = [f'const int {mix} = (int)((unsigned)({k.grid.cell}) * 2654435761u >> 25);',
             f'const int {length} = {mix} < 2 ? 4097 + 5123 * {mix} : {mix} < 10 ? 114 + 53 * {mix} : '
             f'{mix} < 40 ? 3 * {mix} - 14 : {mix} % 17;']
    most_items = min(k.most_items, _RAGGED_ITEMS)
    for _ in range(k.pick([1, 1, 2])):
        index = atom(k.fresh('lane'), INT, (first, first + TRIPS[-1] - 1))
        r = Range(index, str(first), f'{first} + {length}', TRIPS[-1])
        with accumulating(k, lines, k.pick([1, 1, 2, 3])) as clauses:
            lines.append(_reduction(k, 1, clauses, r))
    k.most_items = most_items
    return lines


@STATEMENTS.form('inner', .5)
def bounds_with_effects(k, depth):
    """Each bound is evaluated once, by one thread."""
    calls, most = atom(k.fresh('calls'), INT, (0, 2)), fitting_trips(k, _SHORT_TRIPS + (40,))
    r = Range(atom(k.fresh('lane'), INT, (0, most - 1)), f'{calls}++', f'({calls}++, {most})', most)
    lines = [f'int {calls} = 0;']
    with accumulating(k, lines, 1) as clauses:
        with iterations(k, r, clauses):
            declaration, own = _private_element(k, r.index)
            body = braced([declaration] + [a.fold(k, cast(own.place(k), operand_type(a))) for a in clauses])
        lines.append(loop_text(k, r, clauses, body))
    k.add_local(calls)
    return lines
