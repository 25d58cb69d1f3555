"""Loading and compiling the native libraries."""
