"""What a run prints: each failure with its kernel, and how many kernels ran in each way."""
import shlex
import sys

from generator import emit

from .batch import kernel

# Fewer kernels than this may miss a way by chance.
_ENOUGH_KERNELS = 100


def _rerun(options, compiler, setting, number):
    words = [sys.argv[0], '--seed', options.seed, '--first', number - number % options.group,
             '--kernels', options.group, '--device', setting, '--items', options.items, '--cc', compiler]
    words += ['--theme', options.theme] * bool(options.theme) + ['--runner', options.runner] * bool(options.runner)
    words += [f'--without={feature}' for feature in options.without]
    return shlex.join(map(str, words))


def print_failure(options, compiler, setting, number, said):
    if number is None:
        print(f'FAIL outside any kernel, in {setting}, built by {compiler}', *said, '', sep='\n', flush=True)
        return
    k, start = kernel(options, number), number - number % options.group
    text = ''.join(emit.kernel_text(kernel(options, each)) for each in range(start, start + options.group))
    print(f'FAIL kernel {number} ({k.theme.name}) of seed {options.seed}, in {setting}, built by {compiler}', *said,
          text + f'Run it alone: {_rerun(options, compiler, setting, number)}\n', sep='\n', flush=True)


def _unreached(options, setting, outcome):
    if options.theme == 'ragged' and setting.name == 'teams/elastic':
        return [] if 'elastic' in outcome.ways else ['elastic']
    if options.kernels < _ENOUGH_KERNELS or (options.theme and not options.has_chains):
        return []
    due = [*setting.ways, *(way for way in setting.possible_ways if way in outcome.announced)]
    return [way for way in due if way not in outcome.ways]


def print_summary(options, outcomes):
    """Returns whether all is well."""
    is_well = True
    for compiler in options.cc:
        print(f'Seed {options.seed}, built by {compiler}')
        for setting in options.settings:
            outcome = outcomes[compiler, setting.name]
            ways = ', '.join(f'{way} {len(numbers)}' for way, numbers in sorted(outcome.ways.items()))
            print(f'  {setting.name:14} {outcome.passed} of {options.kernels} agree' + f'; ran as {ways}' * bool(ways))
            unreached = _unreached(options, setting, outcome)
            if unreached:
                print(f'FAIL no kernel ran as {" or ".join(unreached)} in {setting.name}')
            is_well &= outcome.passed == options.kernels and not outcome.failures and not unreached
    return is_well
