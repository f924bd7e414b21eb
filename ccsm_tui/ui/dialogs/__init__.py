"""Modal screens. Imported when first opened, to keep them out of the launch time."""
