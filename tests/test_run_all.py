"""Run All in a real kernel: every cell is queued at once, as JupyterLab does it."""

import re

import pytest
from jupyter_client.manager import start_new_kernel

from tools import assignments

PRIVATE = """\
# %% [markdown]
# # An instructor's own, with plain assertions

# %% answer="double"
def double(x):
    return 2 + x

# %% check="double" points=1
assert double(3) == 6, "Twice three is six."

# %% check="double_again" points=1
assert double(2) == 4

# %% check="double_once_more" points=1
assert double(4) == 8

# %% answer="words"
raise NotImplementedError()

# %%
len(words)

# %% answer="half"
def half(x):
    raise NotImplementedError()

# %% check="half" points=1
assert half(2) == 1

# %% answer="third"
def third(x)
    return x / 3

# %% answer="inverse"
def inverse(x):
    return 1 / x + tpyo

# %% check="inverse" points=1
from fairlm_core.checking import call
call(inverse, 0)

# %%
inverse(1)

# %%
print("The end.")
"""


@pytest.fixture(scope="module")
def run_all():
    manager, client = start_new_kernel()

    def run(sources):
        """Each cell's status, and what it showed."""
        requests = [client.execute(source, stop_on_error=True) for source in sources]
        statuses = []
        while len(statuses) < len(requests):
            reply = client.get_shell_msg(timeout=120)
            if reply["msg_type"] == "execute_reply":
                statuses.append(reply["content"]["status"])
        shown, idle = dict.fromkeys(requests, ""), 0
        while idle < len(requests):
            message = client.get_iopub_msg(timeout=120)
            if (request := message["parent_header"].get("msg_id")) in shown:
                content = message["content"]
                shown[request] += content.get("text", "") + content.get("ename", "")
                idle += content.get("execution_state") == "idle"
        return statuses, [" ".join(text.split()) for text in shown.values()]

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.slow
def test_no_error_stops_a_student_and_every_error_reaches_the_grader(run_all, tmp_path):
    (tmp_path / "own.py").write_text(PRIVATE, encoding="utf-8")
    cells = [c.source for c in assignments.solution("own", tmp_path).cells if c.cell_type == "code"]

    graded = "import os; os.environ['NBGRADER_EXECUTION'] = 'autograde'"
    copied = "from fairlm_core.checking import keep_going; keep_going()"
    statuses, shown = run_all([graded, copied, *cells[:4]])
    assert (statuses[-1], shown[-1]) == ("error", "AssertionError")

    statuses, shown = run_all(["del os.environ['NBGRADER_EXECUTION']", *cells[:2], *cells])
    assert set(statuses) == {"ok"}
    expected = [
        "✗ Twice three is six.$",
        "✓ This check passed.$",
        r"✗ This cell stopped with AssertionError line 2: assert double\(4\) == 8$",
        "✗ Not answered yet: this cell",
        "✗ Line 1 needs `words`, which does not exist yet",
        "✗ Not answered yet: `half`",
        "✗ Python cannot read line 1 of this cell: expected ':'",
        r"✗ inverse\(0\) raised ZeroDivisionError.* line 2 in `inverse`: return 1 / x",
        "✗ This cell stopped with NameError: name 'tpyo' .* line 2 in `inverse`",
        "The end.$",
    ]
    for pattern, text in zip(expected, filter(None, shown), strict=True):
        assert re.match(pattern, text)

    statuses, _ = run_all(["import time; time.sleep(0.5); raise KeyboardInterrupt", "1"])
    assert statuses == ["error", "aborted"]
