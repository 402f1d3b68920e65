//! Keeps Chrome from taking the keyboard.
