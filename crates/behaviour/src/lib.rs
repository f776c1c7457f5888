//! The static model of an app.
