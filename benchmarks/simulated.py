"""`python -m benchmarks.simulated HOSTS rally|hvbench ARGUMENT...`: that command, on a simulated fleet."""

import sys
from unittest import mock

from benchmarks import fleet
from benchmarks.cloud import Cloud
from rally_plugins.hvbench.drivers.openstack import clients

PASSES = 50

if __name__ == "__main__":
    _, size, *sys.argv = sys.argv
    hosts, _ = fleet.fleet(int(size), 0, 0)
    cloud = Cloud(hosts, fleet.NOISE, 0, passes=PASSES)
    if sys.argv[0] == "rally":
        from rally.cli.main import main
    else:
        from rally_plugins.hvbench.cli.main import main
    with mock.patch.object(clients, "from_environment", lambda options, _="": cloud.logins(options)):
        sys.exit(main())
