"""The settings in which a batch runs. Together they force each of the CPU's loops and each of a GPU's entries."""
from typing import NamedTuple


class Setting(NamedTuple):
    name: str  # The device, `teams` or `variants`, a slash, and a word.
    variables: dict
    trials: int  # Launches of each kernel.
    ways: tuple = ()  # As AMBI_VERBOSE names them. A run of many kernels must reach each.
    possible_ways: tuple = ()  # Likewise, but only if the harness announces that this build has them.
    most_items: int = None
    is_default: bool = True  # Naming only its device selects it.

    @property
    def group(self):
        return self.name.split('/')[0]

    @property
    def device(self):
        return 'cuda' if self.group in ('teams', 'variants') else self.group


def _vectors(width, threads):
    variables = {'AMBI_SHAPE': 'fast', 'AMBI_SIMD': width, 'OMP_NUM_THREADS': str(threads)}
    ways = (width, f'{width}-no-alias', f'{width}-independent')
    return Setting(f'openmp/{width}', variables, 10, possible_ways=ways)


def _teams(name):
    return Setting(f'teams/{name}', {'AMBI_SHAPE': name, 'AMBI_TUNE': '0'}, 2 if 'constants' in name else 4)


def _variant(name):
    """A kernel that cannot have the shape runs as with `fast`. Constants are those of each size's first launch."""
    return Setting(f'variants/{name}', {'AMBI_SHAPE': name}, 2 if 'constants' in name else 4, (name,))


VARIANTS = (
    'flat1-block128', 'flat2-constants', 'flat4', 'wide-block512-constants', 'flat1-rows8',
    'tiled4-rows1-constants', 'tiled8', 'folds1-shared', 'folds2-constants', 'folds4-resident3-shared',
    'folds16-resident1', 'folds8')

SETTINGS = (
    _vectors('avx512', 3), _vectors('avx2', 2), _vectors('base', 1),
    Setting('openmp/plain', {'AMBI_SHAPE': 'plain', 'OMP_NUM_THREADS': '5'}, 6, ('stepwise',)),
    Setting('openmp/auto', {'OMP_NUM_THREADS': '4'}, 6),
    Setting('strict/auto', {}, 3, most_items=100),
    Setting('cuda/fast', {'AMBI_SHAPE': 'fast'}, 7, ('wide', 'tiled', 'folds', 'flat', 'private', 'private-checked')),
    Setting('cuda/plain', {'AMBI_SHAPE': 'plain'}, 2, ('plain', 'plain-folds'), most_items=300000),
    Setting('cuda/auto', {}, 4, is_default=False),
    *map(_variant, VARIANTS),
    *(_teams(f'team{2 ** n}') for n in range(1, 11)), _teams('elastic'),
    *(_teams(f'team{size}-constants') for size in (8, 64, 512)),
    _teams('team8-innermost'), _teams('team128-innermost-constants'),
)


def for_chains(setting):
    """Trials become rounds. Unforced, a plan needs many before it has joined anything, measured that, and settled."""
    ways = () if setting.device == 'strict' else ('fused', 'side by side')
    if not setting.variables.get('AMBI_SHAPE') and ways:
        return setting._replace(trials=24, ways=ways, possible_ways=())
    eager = {**setting.variables, 'AMBI_BATCH': 'eager'}
    return setting._replace(variables=eager, trials=4, ways=ways, possible_ways=())


def select(names):
    """The settings that a list such as `cuda,openmp/avx2` names."""
    chosen = []
    for name in names.split(','):
        matches = [s for s in SETTINGS if name == s.name or (name == s.group and s.is_default)]
        if not matches:
            raise ValueError(f'no device or setting is called {name!r}')
        chosen += [s for s in matches if s not in chosen]
    return chosen
