"""The files that are written from the grades: feedback, tables, pages and uploads."""
