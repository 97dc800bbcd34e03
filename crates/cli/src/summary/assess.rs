//! Scores against a reference, in words.

use acutance::assess::Scores;

/// Each score's name, its value, and the best that it can be.
pub fn score_rows(Scores { ergas, sam, q2n, scc, .. }: &Scores) -> [(&'static str, String, u8); 4] {
    [
        ("ERGAS", format!("{ergas:.3}"), 0),
        ("SAM", format!("{sam:.3}°"), 0),
        ("Q2n", format!("{q2n:.4}"), 1),
        ("SCC", format!("{scc:.4}"), 1),
    ]
}
