"""The parts that views are made of: state, questions, actions and panes."""
