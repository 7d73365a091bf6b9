"""Atomics whose results do not depend on their order. A shared array gets one kind of operation."""
import math
from dataclasses import dataclass

from .datatypes import DOUBLE, FLOAT, INT, INT64, UINT64, UNSIGNED
from .forms import STATEMENTS
from .memory import ATOMIC, TABLE_ITEMS, Space, add_space, with_role, writable
from .text import braced
from .values import atom, below, cast, constant, divided

_TYPES = (INT, UNSIGNED, INT64, UINT64, FLOAT, DOUBLE)
_MOST_CONTENDED = 4096  # Items, where threads may retry.


@dataclass(eq=False)
class AtomicSpace(Space):
    operation: str = 'add'


def _bitwise(k, t):
    return ['or', 'and', 'xor'] if not t.is_real and k.theme.weight('bitwise-atomics') else []


def add_atomic_array(k):
    t = k.pick(_TYPES)
    operation = k.pick(['add', 'add', 'add', 'min', 'max', 'exchange'] + ['cas'] * (t == UNSIGNED) * 3 + _bitwise(k, t))
    if operation == 'cas' or t == FLOAT or (t == DOUBLE and operation != 'add'):
        k.most_items = min(k.most_items, _MOST_CONTENDED)
    # Floating sums are exact, and so free of order, while they are small integers.
    bounds = (-9, 9) if t.is_real and operation == 'add' else None
    add_space(k, AtomicSpace(ATOMIC, t, bounds=bounds, operation=operation))


def _toggle(k, address, value):
    k.share('toggle', 'static inline void toggle(unsigned *p, unsigned bits) { unsigned seen = 0, old; '
                      'do old = seen; while ((seen = ambi_atomic_cas(p, old, old ^ bits)) != old); }')
    return f'toggle({address}, {value.bare});'


@STATEMENTS.form('scatter', 10)
def shared_update(k, depth=0):
    p = k.pick(with_role(k, ATOMIC))
    if not p:
        return None
    t, operation = p.element, p.space.operation
    key = k.value(INT, 0)
    if k.chance(.3):  # Neighbours then share a key, and a GPU merges their operations.
        key = divided('/', key, constant(k.pick([3, 8, 50])))
    address = f'&{p.text}[{below(key, k.pick([2, 7, TABLE_ITEMS])).bare}]'
    if operation == 'exchange':
        value = k.flag(0)  # Every exchange stores the same.
    else:
        value = cast(divided('%', k.value(INT), constant(5)), t) if p.space.bounds else k.value_for(t)
    return [_toggle(k, address, value) if operation == 'cas' else f'ambi_atomic_{operation}({address}, {value.bare});']


@STATEMENTS.form('scatter', 5)
def corners(k, depth):
    """Several updates in loops of constant length, which a GPU's variant gathers into one."""
    if not with_role(k, ATOMIC):
        return None
    trips = k.pick([(2,), (4,), (2, 3)])
    with k.scope(math.prod(trips)):
        counters = [atom(k.fresh('n'), INT, (0, count - 1)) for count in trips]
        k.locals += counters
        lines = [f'if ({k.condition().bare}) {k.pick(["break", "continue"])};'] * k.chance(.4) + shared_update(k)
    for n, count in zip(counters, trips):
        lines = [f'for (int {n} = 0; {n} < {count}; {n}++) {braced(lines)}']
    return lines


@STATEMENTS.form('unbounded')
def own_update(k, depth):
    """On the iteration's own element, the old value is free of order too."""
    place = k.pick(writable(k)).place(k)
    t = place.type
    if t not in _TYPES or not place.has_address:
        return None
    operation = k.pick(['add', 'min', 'max', 'exchange'] + ['cas'] * (not t.is_real) + _bitwise(k, t))
    operands = [k.value_for(t, 0).bare for _ in range(1 + (operation == 'cas'))]
    old = k.add_local(atom(k.fresh('v'), t))
    return [f'{t} {old} = ambi_atomic_{operation}(&{place}, {", ".join(operands)});']
