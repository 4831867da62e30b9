//! Building, exporting and checking KCL files.
