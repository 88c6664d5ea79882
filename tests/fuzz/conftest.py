import random
import signal

import pytest

CPU_LIMIT_SECONDS = 20  # for one input; only a hang comes near it


def pytest_addoption(parser):
    parser.addoption("--damaged", type=int, help="how many damaged files tests/fuzz reads")
    parser.addoption("--fuzz-factor", type=int, help="multiplies the seed counts of tests/fuzz")


def raise_timeout(*_):
    pytest.fail(f"one input took more than {CPU_LIMIT_SECONDS} s of CPU time")


@pytest.fixture
def run_seeds(pytestconfig):
    """`run_seeds(check, count)` calls `check(rng)` for each seed, and returns the results.

    It raises the first exception of each source line, with the seed as a note.
    """

    def run_seeds(check, count):
        results, errors = [], {}
        for seed in range(count * (pytestconfig.getoption("--fuzz-factor", None) or 1)):
            signal.setitimer(signal.ITIMER_VIRTUAL, CPU_LIMIT_SECONDS)
            try:
                results.append(check(random.Random(seed)))
            except (Exception, pytest.fail.Exception) as error:
                error.add_note(f"seed {seed}")
                traceback = error.__traceback__
                while traceback.tb_next:
                    traceback = traceback.tb_next
                errors.setdefault((traceback.tb_frame.f_code, traceback.tb_lineno), error)
        if errors:
            raise BaseExceptionGroup("failing seeds", list(errors.values()))
        return results

    previous_handler = signal.signal(signal.SIGVTALRM, raise_timeout)
    yield run_seeds
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, previous_handler)
