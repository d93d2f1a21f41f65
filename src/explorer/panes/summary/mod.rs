mod picture;

pub use picture::SummaryPane;
