//! Styles and boxes for a DOM tree.
