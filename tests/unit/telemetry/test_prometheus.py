import base64
import unittest

from hypothesis import given
from hypothesis import strategies as st

from rally_plugins.hvbench.errors import InputError
from rally_plugins.hvbench.telemetry import prometheus, sources, windows
from tests import making
from tests.unit.telemetry.replies import replying
from tests.unit.telemetry.test_gnocchi import held


class Polls(unittest.TestCase):
    @given(st.sampled_from([(300, 15), (300, 60), (30, 30), (10, 2), (120, 30)]), st.floats(0, 1), st.floats(0.1, 1))
    def test_the_load_is_right_however_often_a_poll_is_scraped(self, intervals, phase, load):
        poll, scrape = intervals
        scrapes = [(t, 1e9 * load * ((t - phase * poll) // poll * poll)) for t in range(poll, 9 * poll, scrape)]
        found = windows.build_telemetry(
            "Prometheus", prometheus.infer_polls(scrapes), held(2 * poll + 7, 4 * poll), 1, True
        )
        self.assertEqual([round(100 * load, 3)] * 2, [round(window.percent, 3) for window in found.windows])

    def test_a_poll_that_fell_into_an_outage_of_scraping_is_left_out(self):
        scrapes = [(0, 0), (10, 0), (20, 1), (30, 1), (90, 2), (100, 2), (110, 3)]
        self.assertEqual([(10, 10, 1), (100, 10, 3)], prometheus.infer_polls(scrapes))

    def test_a_series_that_expires_between_polls_keeps_them(self):
        scrapes = [(time, time // 300) for time in range(0, 900, 30) if time % 300 < 200]
        self.assertEqual([(270, 30, 1), (570, 30, 2)], prometheus.infer_polls(scrapes))


class Replies(unittest.TestCase):
    def read_telemetry(self, status, body):
        with replying(status, body) as (address, self.headers):
            options = making.options(telemetry="prometheus", prometheus_url=f"http://me:s%40cret@{address}")
            return sources.open_reader(None, options).read_telemetry(held(0, 60), 1, True)

    def test_no_data_is_not_measured_and_the_password_goes_only_to_prometheus(self):
        for status, body, reason in [
            (200, '{"status":"success","data":{"resultType":"matrix","result":[]}}', "no cpu measures"),
            (422, '{"status":"error","errorType":"execution","error":"too many samples"}', "query failed"),
            (401, "Unauthorized", "query failed"),
            (200, "<html>", "query failed"),
        ]:
            with self.assertLogs("keystoneauth", "DEBUG") as logged:
                telemetry = self.read_telemetry(status, body)
            self.assertRegex(telemetry.missing, reason)
            login = base64.b64encode(b"me:s@cret").decode()
            self.assertEqual(
                (f"Basic {login}", None), (self.headers[0]["Authorization"], self.headers[0]["X-Auth-Token"])
            )
            self.assertNotRegex(telemetry.missing + str(logged.output), f"cret|{login}")

    def test_a_missing_address_is_refused(self):
        for url in (None, "prometheus:9090", "https://me:ab/cret@host", "https://me:ab#cret@host"):
            options = making.options(telemetry="prometheus", prometheus_url=url)
            self.assertRaisesRegex(InputError, "^(?!.*cret).*prometheus_url", sources.open_reader, None, options)
