from page_harness import browser, generated, idle_pages, open_page

__all__ = ["browser", "generated", "idle_pages", "open_page"]
