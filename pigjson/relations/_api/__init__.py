"""What people and translated scripts call. It only builds the plan, and hands it to the engine."""
