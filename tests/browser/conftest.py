from tests.browser.fixtures import browser_path, chromium, packages

__all__ = ["browser_path", "chromium", "packages"]
