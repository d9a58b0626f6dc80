"""What rules call. Each module's ``main`` reads files, calls one function and writes files."""
