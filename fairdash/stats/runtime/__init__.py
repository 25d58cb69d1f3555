"""Loading and compiling the native libraries, and sharing work among the cores."""
