"""Many runs, trained on several seeds and compared."""
