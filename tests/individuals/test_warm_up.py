import subprocess
import sys

import pytest

SCRIPT = """
from numba.core.dispatcher import Dispatcher
from fairdash import run_audit
from fairdash.data.samples import SAMPLES
from fairdash.data.samples.loans import lending
from fairdash.stats.individuals.neighbours import kernels as search, relabelled
from fairdash.stats.scores.protected_share import kernels as trees
from fairdash.stats.runtime.warm_up import compile_kernels

def compiled():
    every = vars(search) | vars(relabelled) | vars(trees)
    kernels = {name: each for name, each in every.items() if isinstance(each, Dispatcher) and name[0] != "_"}
    return {name: len(each.signatures) for name, each in kernels.items()}

compile_kernels()
before = compiled()
assert set(before.values()) == {1}, before
run_audit(lending(1500), SAMPLES["lending"].plan, only=["hfm", "hfm_excess", "lipschitz", "r2_prot"])
assert compiled() == before, compiled()
"""


@pytest.mark.slow
def test_an_audit_needs_no_kernel_that_the_warm_up_left_out():
    run = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
