"""Inner loops over arrays: locals that their iterations share, and rows of the kernel's own memory."""
from dataclasses import dataclass
from math import prod

from .accumulators import Sum
from .datatypes import BOOL, INT, REALS, UNSIGNED, Record
from .forms import LEAVES, STATEMENTS
from .inner_loops import (MOST_REPEATS, TRIPS, Range, accumulating, counted, fitting_trips, iterations, loop_text,
                          new_slice, rest_of_body)
from .memory import INPUT, OWNED, Space, readable, writable
from .stores import assignment
from .text import braced
from .values import arithmetic, atom, below, cast, constant

_SHAPES = tuple((n,) for n in TRIPS if n <= 1025) + ((8, 8), (16, 16), (3, 33), (32, 5), (4, 4, 4), (2, 3, 17)) * 2


@dataclass(eq=False)
class Scratch:
    """A local array."""
    name: str
    type: object
    shape: tuple
    space: Space

    def element(self, subscripts):
        return atom(self.name + ''.join(f'[{subscript.bare}]' for subscript in subscripts), self.type)

    @property
    def start(self):
        """Its first row."""
        return self.name + '[0]' * (len(self.shape) - 1)


def _readable(k):
    return [s for s in k.scratch if s.space not in k.busy_spaces]


def _writable(k):
    return [s for s in _readable(k) if not k.is_in_inner_loop or s.space in k.own_spaces]


def _subscript(k, count):
    """Mostly an inner index or its neighbour, so that threads read what they, or others, wrote."""
    lane = k.pick([local for local in k.locals if local.text.startswith('lane') and 0 <= local.least < 2**20])
    if not lane or k.chance(.2):
        return k.index_below(count)
    if lane.most < count and k.chance(.3):
        return arithmetic('-', constant(count - 1), cast(lane, INT))
    return below(lane if k.chance(.7) else arithmetic('+', lane, constant(k.pick([1, 32]))), count)


def _any_element(k, s):
    return s.element([_subscript(k, count) for count in s.shape])


@LEAVES.form('inner', 14)
def scratch_element(k, t):
    s = k.pick(_readable(k))
    return s and _any_element(k, s)


@STATEMENTS.form('inner', 3)
def store_in_scratch(k, depth):
    s = k.pick(_writable(k))
    return s and [assignment(k, _any_element(k, s), k.value_for(s.type))]


def _nest(k, ranges, clauses, innermost):
    """Directly nested loops round the statements that `innermost` gives."""
    outer_locals = k.locals + [r.index for r in ranges]
    with iterations(k, ranges[0], clauses):
        body = _nest(k, ranges[1:], clauses, innermost) if ranges[1:] else braced(innermost(outer_locals))
    return loop_text(k, ranges[0], clauses, body)


def _over(k, depth, space, ranges, element, is_new=False):
    """Loops in which each iteration has an element of the space, given as an array and a subscript."""
    lines = []
    with accumulating(k, lines, k.pick([0, 0, 0, 1])) as clauses:
        def innermost(outer_locals):
            k.busy_spaces.append(space)
            value = cast(arithmetic('+', k.value(space.element, 1), cast(ranges[-1].index, INT)), space.element)
            own = new_slice(k, space.element, *element)
            first = f'{own.place(k)} = {value.bare};' if is_new else assignment(k, own.place(k), value)
            return [first] + rest_of_body(k, depth, clauses, own, outer_locals)
        lines.append(_nest(k, ranges, clauses, innermost))
    return lines


def _over_scratch(k, depth, s, is_new=False):
    ranges = [counted(k, count, is_new or k.chance(.6)) for count in s.shape]
    element = s.element([r.index for r in ranges[:-1]]).text, ranges[-1].index.text
    if k.chance(.25):
        ranges.reverse()
    return _over(k, depth, s.space, ranges, element, is_new)


@STATEMENTS.form('inner', 6)
def update_scratch(k, depth):
    s = k.pick([s for s in _writable(k) if prod(s.shape) * k.repeats <= MOST_REPEATS])
    return s and _over_scratch(k, depth, s) if depth else None


@STATEMENTS.form('inner', 8)
def update_row(k, depth):
    p = k.pick([p for p in writable(k) if p.span in k.theme.rows and p.span * k.repeats <= MOST_REPEATS])
    if not p or not depth:
        return None
    r = counted(k, p.span)
    return _over(k, depth, p.space, [r], (p.text, p.subscript(k, cast(r.index, INT))))


@STATEMENTS.form('inner', 8)
def look_up_in_place(k, depth):
    """A row of subscripts is replaced by values that would be wild as subscripts."""
    p = k.pick([p for p in writable(k) if p.span in k.theme.rows and p.span * k.repeats <= MOST_REPEATS and
                not isinstance(p.element, Record) and p.element.size >= 4 and not p.space.bounds])
    table = k.pick([q for q in readable(k) if q.space.role == INPUT and not isinstance(q.element, Record)])
    if not p or not table or not depth:
        return None
    loops, entry, end = [], table.element_at(k), f'{p.span} + ({k.flag()} >> 4)'
    for value in '0', f'(1 << 30) + ((&{entry})[(int)KEY] > 0)':
        r = counted(k, p.span, True)._replace(end=end)
        key = f'{p.text}[{p.subscript(k, cast(r.index, INT))}]'
        loops.append(_nest(k, [r], [], lambda _: [f'{key} = {value.replace("KEY", key)};']))
    return loops


def _checksum(k, s):
    """Statements that put all of the array into one local, by way of a loop that reads it in another order."""
    total, ranges = Sum(k, is_local=True, t=s.type if s.type.is_real else UNSIGNED, count=1), []
    for count in s.shape:
        ranges.insert(0, counted(k, count, True))
    weight = arithmetic('+', cast(ranges[-1].index, total.type), constant(1))
    term = arithmetic('*', s.element([r.index for r in reversed(ranges)]), weight)
    loop = _nest(k, ranges, [total], lambda _: [f'{total.name} += {term.bare};'])
    k.add_local(atom(total.name, total.type))
    return [f'{total.type} {total.name} = 0;', loop]


def _declared(k, t, shapes=_SHAPES):
    shape = k.pick([shape for shape in shapes if prod(shape) * k.repeats <= MOST_REPEATS] or [(1,)])
    s = Scratch(k.fresh('tile'), t, shape, Space(OWNED, t))
    return s, f'{t} {s.name}{"".join(f"[{count}]" for count in shape)}'


def _used(k, s, depth):
    k.scratch = k.scratch + [s]
    if k.is_in_inner_loop:
        k.own_spaces.append(s.space)
    return k.statements(k.pick([0, 1, 2]), depth - k.chance(.5)) + _checksum(k, s)


@STATEMENTS.form('inner', 4)
def new_scratch(k, depth):
    if not depth or len(k.scratch) > 2:
        return None
    s, declaration = _declared(k, k.pick([k.main, k.main, INT]))
    if k.chance(.2):
        return [f'{declaration} = {{{k.value_for(s.type, 0).bare}}};'] + _used(k, s, depth)
    return [f'{declaration};'] + _over_scratch(k, depth, s, is_new=True) + _used(k, s, depth)


@STATEMENTS.form('inner')
def flat_scratch(k, depth):
    """A tile is filled as one long row."""
    if not depth or len(k.scratch) > 2 or 256 * k.repeats > MOST_REPEATS:
        return None
    s, declaration = _declared(k, k.pick([k.main, INT]), ((16, 16), (16, 16), (2, 4, 16), (8, 8), (3, 33)))
    r = counted(k, prod(s.shape), True)
    fill = _over(k, depth, s.space, [r], (f'(&{s.start}[0])', r.index.text), is_new=True)
    return [f'{declaration};'] + fill + _used(k, s, depth)


@STATEMENTS.form('inner')
def histogram(k, depth):
    """Iterations share a local through atomics."""
    if not depth or len(k.scratch) > 2:
        return None
    s, declaration = _declared(k, UNSIGNED)
    r, operation = counted(k, fitting_trips(k)), k.pick(['add', 'add', 'max'])
    loop = _nest(k, [r], [], lambda _: [
        f'ambi_atomic_{operation}(&{_any_element(k, s)}, {cast(k.value(INT, 1), UNSIGNED).bare});'])
    return [f'{declaration} = {{0}};', loop] + _used(k, s, depth)


def _whole(name):
    return Range(atom(name, INT), '0', 'n', 0)


def _total_function(k, t):
    total = Sum(k, is_local=True, t=t if t in REALS else UNSIGNED, count=1, name='total')
    loop = loop_text(k, _whole('j'), [total], f'total += {arithmetic("*", atom("x[j]", t), atom("by", total.type))};')
    name = f'total_of_{t.word}'
    return total.type, k.share(name, f'static {total.type} {name}(const {t} *x, int n, {total.type} by) {{ '
                                     f'{total.type} total = 1; if (n < 2) return by; {loop} return total; }}')


@LEAVES.form('inner', 2)
def total_by_function(k, t):
    s = k.pick([s for s in _readable(k) if s.shape[-1] * k.repeats <= MOST_REPEATS // 4])
    if not s:
        return None
    result, name = _total_function(k, s.type)
    k.most_items = min(k.most_items, max(MOST_REPEATS // (s.shape[-1] * k.repeats), 5))
    return atom(f'{name}({s.start}, {s.shape[-1]} - {k.flag()}, 3)', result)


@STATEMENTS.form('inner', 2)
def reverse_by_function(k, depth):
    """The function has scratch of its own, and must wait between its two loops."""
    s = k.pick([s for s in _writable(k) if s.shape[-1] <= 300 and s.shape[-1] * k.repeats <= MOST_REPEATS])
    if not s or s.type == BOOL:
        return None
    t, name = s.type, f'reverse_{s.type.word}'
    loops = loop_text(k, _whole('j'), [], 'kept[j] = x[j];'), loop_text(k, _whole('m'), [], 'x[m] = kept[n - 1 - m];')
    k.share(name, f'static void {name}({t} *x, int n) {{ {t} kept[300]; {" ".join(loops)} }}')
    return [f'{name}({s.start}, {s.shape[-1]});']
