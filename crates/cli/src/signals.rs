//! Turning the signals that would end the process into a request to stop, so that it can clean up.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let interrupted = Arc::<AtomicBool>::default();
    let catch = |signal| drop(flag::register(signal, Arc::clone(&interrupted)));
    flag::register_conditional_default(SIGINT, Arc::clone(&interrupted)).ok();
    [SIGINT, SIGTERM].into_iter().for_each(catch);
    #[cfg(unix)]
    {
        use std::io::IsTerminal;
        // Under nohup, which leaves no terminal here, a hang-up must stay ignored.
        if std::io::stderr().is_terminal() {
            catch(signal_hook::consts::SIGHUP);
        }
        // Passing a limit on file size then fails as a full disk does.
        flag::register(signal_hook::consts::SIGXFSZ, Arc::default()).ok();
    }
    interrupted
});

/// Starts catching them. A second Ctrl-C ends the process at once. A second SIGTERM does not, since `timeout` sends two.
pub fn catch() {
    LazyLock::force(&INTERRUPTED);
}

/// Whether one has been caught.
pub fn has_come() -> bool {
    LazyLock::get(&INTERRUPTED).is_some_and(|interrupted| interrupted.load(Relaxed))
}
