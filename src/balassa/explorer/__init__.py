"""A local, read-only web application that shows the report's charts."""
