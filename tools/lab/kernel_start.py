"""Each kernel runs this first, so that a cell run too early says what to do."""


def _explain_missing_names() -> None:
    from IPython.core.getipython import get_ipython
    from IPython.display import display

    def explain(result: object) -> None:
        error = getattr(result, "error_in_exec", None)
        if isinstance(error, NameError) and error.name:
            advice = (
                f"**Python does not know `{error.name}` yet.** Unless it is misspelt, a cell above "
                "has still to run. Choose **Run → Run All Cells**, which also brings back any "
                "figure that was here."
            )
            display({"text/markdown": advice}, raw=True)

    if shell := get_ipython():  # a terminal's plain Python runs this file too
        shell.events.register("post_run_cell", explain)


_explain_missing_names()
del _explain_missing_names
