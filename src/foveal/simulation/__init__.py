"""The simulated observer and its tracker."""
