"""Draws a whole kernel."""
from .accumulators import Combination, Sum, operand_type
from .atomics import add_atomic_array, shared_update
from .choices import mirror_index
from .extremes import Extreme
from .grid import Grid
from .inner_loops import ragged_rows, reduction
from .kernel import Kernel
from .memory import add_arrays
from .routes import ROUTES
from .scratch import new_scratch, update_row
from .stores import store, store_unread, take_unread
from .text import braced
from .themes import ROTATION

_ACCUMULATORS = (Sum,) * 4 + (Extreme,) * 3 + (Combination,)


def _ending(k):
    """Statements that leave no accumulator, atomic array or local unused."""
    lines = shared_update(k) or []
    for accumulator in k.accumulators:
        t = operand_type(accumulator)
        lines.append(accumulator.fold(k, (k.chance(.7) and take_unread(k, t)) or k.value(t)))
    if not k.written and not k.accumulators:
        lines += store(k)
    return lines + store_unread(k)


def generate(seed, number, theme=None, without=()):
    """The same arguments give the same kernel, whatever else is generated."""
    k = Kernel(seed, number, (theme or ROTATION[number % len(ROTATION)]).without(without))
    k.grid = Grid(k)
    add_arrays(k)
    if k.chance(k.theme.atomics):
        add_atomic_array(k)
    for _ in range(k.pick(k.theme.accumulators)):
        k.accumulators.append(k.pick(_ACCUMULATORS)(k))
    lines = k.grid.opening(k)
    for n, pointer in enumerate(k.pointers):
        lines += ROUTES.draw(k, pointer, f'c->pointers[{n}]')
    lines += mirror_index(k)
    if k.theme.is_ragged:
        lines += ragged_rows(k)
    lines += k.statements(k.pick(k.theme.statements), k.theme.nesting)
    if k.theme.weight('inner'):  # It has at least one.
        lines += k.pick([update_row] * 2 + [new_scratch] * 2 + [reduction])(k, 2) or reduction(k, 2)
    k.body = braced(lines + _ending(k))
    return k
