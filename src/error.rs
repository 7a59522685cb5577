//! The one way in which building a machine can fail.

/// A setting that cannot work.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingsError {
    /// A number is below the least value that works.
    #[error("`{field}` is {value}; set it to {least} or more")]
    TooSmall {
        /// The setting at fault.
        field: &'static str,
        /// What it was set to.
        value: u64,
        /// The least value that works.
        least: u64,
    },
    /// A lower bound is above its upper bound.
    #[error(
        "`{min_field}` ({min}) is above `{max_field}` ({max}); lower the first or raise the second"
    )]
    Inverted {
        /// The setting that holds the lower bound.
        min_field: &'static str,
        /// Its value.
        min: u64,
        /// The setting that holds the upper bound.
        max_field: &'static str,
        /// Its value.
        max: u64,
    },
}

/// A setting's name and value.
type Field = (&'static str, u64);

pub(crate) fn at_least((field, value): Field, least: u64) -> Result<(), SettingsError> {
    if value < least {
        return Err(SettingsError::TooSmall { field, value, least });
    }
    Ok(())
}

pub(crate) fn in_order(
    (min_field, min): Field,
    (max_field, max): Field,
) -> Result<(), SettingsError> {
    if min > max {
        return Err(SettingsError::Inverted { min_field, min, max_field, max });
    }
    Ok(())
}
