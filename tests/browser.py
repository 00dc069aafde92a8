"""Pages in a real Chromium."""

import os
import shutil

from playwright.sync_api import sync_playwright


def open_page(test, path, fragment=""):
    """The page, and a list that collects its script errors and its requests for anything but itself."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and not os.environ.get("CI"):
        test.skipTest("Chromium is not on the PATH")
    playwright = sync_playwright().start()
    test.addCleanup(playwright.stop)
    browser = playwright.chromium.launch(executable_path=chromium)
    test.addCleanup(browser.close)
    page, trouble = browser.new_page(offline=True), []
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url.startswith(path.as_uri()) or trouble.append(request.url))
    page.goto(path.as_uri() + fragment)
    return page, trouble
