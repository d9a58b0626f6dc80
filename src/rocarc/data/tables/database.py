"""DuckDB, kept offline and quiet."""

import duckdb


def connect() -> duckdb.DuckDBPyConnection:
    """An in-memory database that downloads no extension and spills no file."""
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    connection = duckdb.connect(config={**offline, "temp_directory": ""})
    connection.execute("SET enable_progress_bar = false")
    return connection
