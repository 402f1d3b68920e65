//! Each harness's wire types.
