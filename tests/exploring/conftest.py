import pytest

from fairdash import Plan
from fairdash.data.samples import SAMPLES
from fairdash.data.samples.recruitment import recruitment
from fairdash.engine.workspace import Workspace


@pytest.fixture(scope="session")
def applications():
    return recruitment(3000)


@pytest.fixture
def hiring(applications):
    """A workspace with segments, periods and stages."""
    keys = SAMPLES["recruitment"].plan.to_dict() | {"identifier": "application_id", "local_law_144": None}
    space = Workspace()
    space.open_plan(Plan(**keys).to_toml().encode())
    space.open_file(applications.to_csv(index=False).encode(), "applications.csv")
    yield space
    space.forget()


@pytest.fixture
def finished():
    def audit_of(space):
        space.job.start()
        space.job.wait()
        assert not space.job.faults
        return space.job.run.audit()

    return audit_of
