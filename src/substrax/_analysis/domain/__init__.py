"""What can be known of a value, how two such things join and compare, and the state of a run."""
