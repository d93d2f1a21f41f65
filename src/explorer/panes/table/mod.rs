pub mod headings;
