import itertools
import types
import unittest
from unittest import mock

from heatclient import exc
from keystoneauth1.exceptions import ConnectFailure

from rally_plugins.hvbench.drivers.openstack import stack, template
from rally_plugins.hvbench.drivers.waiting import never
from rally_plugins.hvbench.errors import RunError
from tests import making


def state(status):
    return types.SimpleNamespace(id="1", stack_status=status, stack_status_reason="because")


class FaultsThatTheLabCannotMake(unittest.TestCase):
    def setUp(self):
        # Each reading advances the clock by a millisecond, so that a busy machine reaches no timeout sooner.
        self.enterContext(mock.patch("time.monotonic", itertools.count(step=0.001).__next__))
        self.heat = mock.Mock()
        self.stack = stack.Stack(
            self.heat, "hvbench-run-1", making.options(poll_interval=0, delete_timeout=0.2, stack_timeout=0.2)
        )

    def test_the_agent_is_one_parameter_however_many_guests(self):
        resources = template.request("", {index: {} for index in range(12)})["template"]["resources"]
        self.assertEqual(
            {"get_param": ["guests", "guest-11", "zone"]}, resources["guest-11"]["properties"]["availability_zone"]
        )
        for resource in resources.values():
            self.assertEqual({"get_param": "agent"}, resource["properties"]["user_data"]["str_replace"]["template"])

    def test_a_stack_is_deleted_although_the_reply_to_its_creation_was_lost(self):
        self.heat.stacks.create.side_effect = ConnectFailure()
        self.heat.stacks.get.side_effect = [exc.HTTPNotFound(), state("CREATE_IN_PROGRESS"), exc.HTTPNotFound()]
        self.assertRaises(RunError, self.stack.create, "agent", {0: {}}, never)
        self.assertEqual("", self.stack.delete())
        self.heat.stacks.delete.assert_called_once_with("hvbench-run-1/1")

    def test_a_stack_that_heat_never_confirmed_is_named_and_deleted_if_it_comes(self):
        self.heat.stacks.create.side_effect, self.heat.stacks.get.side_effect = ConnectFailure(), exc.HTTPNotFound()
        self.assertRaises(RunError, self.stack.create, "agent", {0: {}}, never)
        self.assertIn("may yet create stack hvbench-run-1", self.stack.delete())
        self.heat.stacks.get.side_effect = [state("CREATE_IN_PROGRESS"), exc.HTTPNotFound()]
        self.assertEqual(("", 1), (self.stack.delete(), self.heat.stacks.delete.call_count))

    def test_the_largest_stack_is_inside_heats_limits(self):
        for guest in ({}, {"crowd": 0}, {"volume_gib": 1, "signals": True}):
            guests = {i: guest | ({"crowd": i} if "crowd" in guest else {}) for i in range(template.most_guests(guest))}
            made = template.request("", guests)["template"]
            self.assertLessEqual(len(str(made)), 524_288)
            self.assertLessEqual(len(made["resources"]), 1000)
            self.assertGreater(len(guests), 300)

    def test_deletion_is_tried_again_after_errors(self):
        self.stack.may_exist = True
        self.heat.stacks.get.side_effect = [
            ConnectFailure(),
            "<html>Down for maintenance</html>",
            *map(state, ["CREATE_COMPLETE", "DELETE_FAILED", "DELETE_COMPLETE"]),
        ]
        self.assertEqual(("", 2), (self.stack.delete(), self.heat.stacks.delete.call_count))

    def test_stuck_stacks_name_the_wait_and_its_option(self):
        self.heat.stacks.create.return_value = {"stack": {"id": "1"}}
        self.heat.events.list.return_value = self.heat.resources.list.return_value = []
        self.heat.stacks.get.return_value = state("CREATE_IN_PROGRESS")
        with self.assertRaisesRegex(RunError, r"waited \d+ s for stack hvbench-run-1 to be created; .* stack_timeout"):
            self.stack.create("agent", {0: {}}, never)
        self.heat.stacks.get.return_value = state("DELETE_IN_PROGRESS")
        self.assertRegex(self.stack.delete(), "to be deleted; .* delete_timeout.*DELETE_IN_PROGRESS")
        self.assertTrue(self.stack.may_exist)
