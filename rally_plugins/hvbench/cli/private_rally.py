"""Rally in this process, with a database of its own that is thrown away."""

import logging
import re
import tempfile
from typing import Any

lazy from rally import api, exceptions, plugins
lazy from rally.common import cfg, db
lazy from rally.env.env_mgr import EnvManager

from ..errors import InputError


class PrivateRally:
    """It reads the user's rally.conf, for `[hvbench]`, and writes nothing of the user's."""

    def __enter__(self) -> PrivateRally:

        self.folder = tempfile.TemporaryDirectory(prefix="hvbench-")
        plugins.load()
        cfg.CONF.set_override("connection", f"sqlite:///{self.folder.name}/rally.sqlite", group="database")
        for option in ("log_file", "log_dir", "log_config_append"):
            cfg.CONF.set_override(option, None)
        # This way no password is stored, and every kind of login that clouds.yaml knows works.
        cfg.CONF.set_override("credentials", "environment", group="hvbench")
        self.api = api.API(skip_db_check=True)
        for logger in (logging.getLogger(), logging.getLogger("rally")):
            logger.setLevel(logging.WARNING)
        db.schema.schema_create()
        self.environment = EnvManager.create("hvbench", {}).uuid
        return self

    def __exit__(self, *_: object) -> None:
        self.folder.cleanup()

    def run(self, config: dict[str, Any]) -> dict[str, Any]:
        """Run the task `config` and return Rally's record of it."""
        task_id = self.api.task.create(self.environment)["uuid"]
        try:
            self.api.task.start(self.environment, config, task_id)
        except exceptions.InvalidTaskConfig as error:
            raise InputError(re.sub(r"(?m)^.* validation\. Details: ", "", error.kwargs["reason"])) from None
        return dict(self.api.task.get(task_id, detailed=True))

    def report(self, task: dict[str, Any]) -> str:
        """Return Rally's HTML report of `task`."""
        return str(self.api.task.export([task], "html-static")["print"])
