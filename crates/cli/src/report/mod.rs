//! Self-contained HTML pages of the evidence.

mod chart;
mod fusion;
mod images;
mod mtf;
mod restore;
mod spectra;

use std::path::Path;

const FREQUENCY: &str = "cycles per pixel";

/// A page being put together.
pub struct Page {
    title: String,
    body: String,
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A file's name without its folder, which is nobody else's business.
fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

impl Page {
    /// The page's body, with styles that reach no further.
    fn cell(self) -> String {
        let style = include_str!("page.css");
        format!(
            "<div class=\"acutance\"><style>.acutance {{ color: #1c2128; background: #fff; padding: 1em; {style}}}</style>{}</div>",
            self.body
        )
    }

    fn text(&mut self, tag: &str, text: &str) {
        self.body += &format!("<{tag}>{}</{tag}>\n", escaped(text));
    }

    fn paragraphs(&mut self, lines: &[String]) {
        lines.iter().for_each(|line| self.text("p", line));
    }

    fn figures(&mut self, figures: impl IntoIterator<Item = String>) {
        self.body += &format!("<div class=\"figures\">{}</div>\n", figures.into_iter().collect::<String>());
    }

    /// The first row is the heading.
    fn table<R: IntoIterator<Item = String>>(&mut self, rows: impl IntoIterator<Item = R>) {
        self.body += "<div class=\"scroll\"><table>";
        for (index, row) in rows.into_iter().enumerate() {
            self.body += "<tr>";
            row.into_iter().for_each(|cell| self.text(if index == 0 { "th" } else { "td" }, &cell));
            self.body += "</tr>";
        }
        self.body += "</table></div>\n";
    }

    fn finish(self) -> String {
        format!(
            include_str!("page.html"),
            title = escaped(&self.title),
            body = self.body,
            style = include_str!("page.css"),
            script = include_str!("page.js"),
            version = env!("CARGO_PKG_VERSION"),
        )
    }
}
