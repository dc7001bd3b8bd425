"""Build the tasks that exist only for a paper's study."""

from collections.abc import Iterable

from models_py.base.errors import WardhouseError
from models_py.base.project import PROJECT_ROOT
from models_py.base.workspace import Workspace
from models_py.warehouse.dbt_command import run_dbt

MODELS = PROJECT_ROOT / "dbt_project" / "models" / "studies"


def study_tasks() -> set[str]:
    return {path.stem.removeprefix("features_") for path in MODELS.glob("features/*.sql")}


def build_tasks(workspace: Workspace, tasks: Iterable[str]) -> None:
    """Of `tasks`, the studies' own. Nothing that `dbt build` made is built again."""
    wanted = sorted(study_tasks().intersection(tasks))
    if not wanted:
        return
    selection = [f"+features_{task},fqn:wardhouse.studies" for task in wanted]
    # In a folder of its own, or each change of --vars would make dbt parse the project afresh.
    target = f"--target-path={workspace.cache / 'target_studies'}"
    arguments = ["run", "--quiet", target, "--vars", "{studies: true}", "--select", *selection]
    if run_dbt(workspace, *arguments, env={"WARDHOUSE_STUDIES": "true"}).returncode:
        raise WardhouseError(
            "The study's tasks could not be built, for the reason above. They need a finished "
            "`dbt build`."
        )
