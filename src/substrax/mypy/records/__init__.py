"""`record-field` and `record-frozen`."""
