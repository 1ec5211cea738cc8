import pytest
from served import Portal, running


@pytest.fixture
def portal(released):
    with running("serve", cwd=released.root) as (process, address):
        yield Portal(released, process, address)
    assert "Traceback" not in (released.root.parent / "server.log").read_text()
