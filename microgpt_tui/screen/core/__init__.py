"""What views are made of: state, questions, actions and panes."""
