"""Themes bend the generator towards one kind of kernel each. Most keep kernels light and plain, because only those get
the fast entries and vector loops, where optimisers do most."""
from typing import NamedTuple

from .datatypes import (BOOL, DOUBLE, FLOAT, INT, INT8, INT16, LONG, LONG_LONG, NARROW, REALS, SCALARS, SIZE, UINT8,
                        UINT16, UNSIGNED, Scalar)

_USUAL_INDICES = (INT, INT, LONG, SIZE, SIZE, UNSIGNED)
_ALL_INDICES = (INT, LONG, SIZE, UNSIGNED, LONG_LONG, INT16, UINT16, INT8, UINT8, Scalar('char', 1, 0, 127), BOOL)
# Features that make a kernel too heavy, or too obscure, for a fast entry.
_HEAVY = ('unbounded', 'indirect')

# Features that a run may leave out, so that it suits an older release.
OPTIONAL_FEATURES = ('bitwise-atomics',)


class Theme(NamedTuple):
    """A tuple lists equally likely choices, and a float is a probability."""
    name: str
    scalars: tuple = SCALARS + (FLOAT, FLOAT, DOUBLE, DOUBLE, INT)
    mixed: float = .25  # That an array has another type than the kernel's main one.
    records: float = .15
    twins: float = .6  # That there are inputs of the same type and stride as the first array.
    in_place: float = .8  # That the kernel freely reads the arrays that it writes.
    ranks: tuple = (1,)
    indices: tuple = _USUAL_INDICES
    far: float = 0  # That ranges may lie anywhere in the indices' types.
    strides: tuple = (1,)
    whole_cells: float = .6  # That a pointer touches all of a cell, and so cannot be shifted.
    accumulators: tuple = (0,)
    atomics: float = 0
    short: float = .1  # That an array ends before the range does.
    statements: tuple = (1, 1, 2, 2, 3)
    depths: tuple = (1, 1, 2)  # Of expressions.
    nesting: int = 1
    rows: tuple = ()  # The lengths that a cell may have in an array that is meant for inner loops.
    is_ragged: bool = False  # It starts with inner loops whose length differs among iterations.
    is_light: bool = True
    weights: dict = {}  # Of features; 1 unless given.

    def weight(self, feature):
        return self.weights.get(feature, 0 if feature == 'inner' or (self.is_light and feature in _HEAVY) else 1)

    def without(self, features):
        return self._replace(weights={**self.weights, **dict.fromkeys(features, 0)})


_ELEMENTWISE = Theme('elementwise', weights={'neighbours': .4, 'gather': .3, 'changes': .5})
# Compilers merge the accesses to neighbouring narrow elements, and must then unpack each with its sign.
_NARROW = Theme('narrow', scalars=NARROW, records=.05, indices=(SIZE, SIZE, LONG, LONG, INT), short=0,
                statements=(1, 1, 2), nesting=0,
                weights={'division': 2, 'shift': 2, 'loads': 2, 'neighbours': 0, 'gather': 0, 'changes': 0,
                         'choice': .1, 'array': 0, 'group': 0, 'copies': 0, 'members': 0, 'calls': .2, 'effects': .3})
_SIGNED_BYTES = _NARROW._replace(name='signed-bytes', scalars=(INT8,), mixed=.05, records=0, indices=(SIZE, LONG),
                                 depths=(1, 1, 1, 2), weights={**_NARROW.weights, 'division': 14, 'loads': 8})
_CHOICES = Theme('choices', mixed=.1, twins=1, in_place=1, ranks=(1, 1, 2, 2, 3), accumulators=(0, 1), short=0,
                 statements=(1, 1, 2), depths=(0, 1), weights={'choice': 25, 'members': .3})
_STENCILS = Theme('stencils', ranks=(2, 2, 3), indices=(INT, INT, INT, LONG, SIZE), twins=1,
                  in_place=.1, statements=(1, 1, 2),
                  weights={'neighbours': 12, 'changes': .3, 'choice': .2, 'calls': .3, 'effects': .3, 'array': .3})
_FOLDS = Theme('folds', ranks=(1, 1, 1, 2, 3), accumulators=(1, 1, 2, 3), depths=(0, 1, 1), weights={'fold': 3})
_INTERLEAVED = Theme('interleaved', records=.3, ranks=(1, 1, 1, 2), strides=(2, 2, 2, 3, 4, 4, 8),
                     weights={'group': 6, 'array': 2})
# The next two hold little else, since a vectoriser gives up on most loops.
_PAIRS = Theme('pairs', scalars=REALS + REALS + (INT, UNSIGNED), mixed=0, records=0, twins=1, indices=(INT, LONG, SIZE),
               strides=(2, 2, 2, 4), whole_cells=.9, short=0, statements=(1,), depths=(0,), nesting=0,
               weights={'group': 30, 'loads': 4, 'changes': 0, 'members': 0, 'calls': 0, 'gather': 0})
_LOCAL_ARRAYS = _PAIRS._replace(name='local-arrays', scalars=(FLOAT, FLOAT, DOUBLE, INT), mixed=.1, strides=(1,),
                                weights={**_PAIRS.weights, 'group': 0, 'array': 100})
_ZEROS = Theme('zeros', scalars=REALS, mixed=.15, ranks=(1, 1, 2), depths=(1, 2, 2), weights={'signs': 5})
_RANGES = Theme('ranges', ranks=(1, 1, 2, 3), indices=_ALL_INDICES, far=.6, accumulators=(0, 0, 1), depths=(0, 1),
                weights={'index': 6})
_SCATTER = Theme('scatter', ranks=(1, 1, 1, 2), accumulators=(0, 0, 0, 1), atomics=1, statements=(0, 1, 1, 2),
                 depths=(0, 1))
_ANYTHING = Theme('anything', mixed=.4, ranks=(1, 1, 1, 2, 3), indices=_USUAL_INDICES * 2 + _ALL_INDICES, far=.2,
                  strides=(1, 1, 1, 2, 3, 4), accumulators=(0, 0, 0, 1, 2), atomics=.2, short=.2,
                  statements=(2, 3, 4, 5), nesting=2, is_light=False, weights={'members': 3, 'changes': 2})
_INNER = Theme('inner', ranks=(1, 1, 1, 2), accumulators=(0, 0, 0, 1), atomics=.1, statements=(0, 1, 1, 2),
               depths=(0, 1), nesting=2, rows=(20, 40, 300), is_light=False, weights={'inner': 1, 'indirect': .3})
_RAGGED = Theme('ragged', ranks=(1, 1, 2), statements=(0, 1), depths=(0, 1), is_ragged=True)
_INNER_SCATTER = _INNER._replace(name='inner-scatter', atomics=1, weights={'inner': 1, 'indirect': 0, 'scatter': 20})
_RAGGED_SCATTER = _RAGGED._replace(name='ragged-scatter', atomics=1, weights={'scatter': 20})
_CHAINS = Theme('chains', mixed=.1, records=.05, twins=.9, indices=(INT, INT, INT, LONG, SIZE), strides=(1,) * 7 + (2,),
                accumulators=(0, 0, 0, 0, 1, 1, 2), atomics=.02, short=.03, statements=(1, 1, 1, 2, 3), is_light=False,
                weights={'neighbours': .7, 'gather': .2, 'members': 2, 'unbounded': .2, 'indirect': .05})
CHAIN_GROUP = 8  # As in harness/chain.h.


def chain_theme(number):
    """The kernels that a chain draws from have one rank and one main type, so that they can share ranges and arrays."""
    group = number // CHAIN_GROUP
    scalars = (DOUBLE, FLOAT, INT, DOUBLE, INT8, FLOAT, UINT16)
    return _CHAINS._replace(ranks=((1, 2, 1, 3, 1)[group % 5],), scalars=(scalars[group % len(scalars)],))


# Kernels take these in turn, so that even a short run has its share of each.
ROTATION = (_ELEMENTWISE, _SIGNED_BYTES, _CHOICES, _FOLDS, _ANYTHING, _STENCILS, _INTERLEAVED, _NARROW,
            _ELEMENTWISE, _SIGNED_BYTES, _CHOICES, _FOLDS, _ANYTHING, _ZEROS, _RANGES, _SCATTER,
            _PAIRS, _LOCAL_ARRAYS, _PAIRS, _SIGNED_BYTES, _CHOICES, _STENCILS)
# Inner loops run only when they are asked for, since they take far longer to build.
THEMES = {theme.name: theme for theme in ROTATION + (_INNER, _RAGGED, _INNER_SCATTER, _RAGGED_SCATTER, _CHAINS)}
