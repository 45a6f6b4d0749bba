//! Holds back Ctrl-C and its kin until the half-written output has been removed.

use std::{
    ffi::c_int,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use signal_hook::{consts, flag, low_level};

/// The number of the signal that has come, or 0.
#[derive(Default)]
pub struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    pub fn catch() -> Self {
        let caught = Arc::new(AtomicUsize::new(0));
        // Registering fails only for signals that cannot be caught.
        let catch = |signal: c_int| drop(flag::register_usize(signal, caught.clone(), signal as usize));
        catch(consts::SIGINT);
        catch(consts::SIGTERM);
        #[cfg(unix)]
        {
            // Not under `nohup`, which ignores hang-ups and takes standard error off the terminal.
            if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
                catch(consts::SIGHUP);
            }
            // A file-size limit then fails the write, like a full disk.
            drop(flag::register(consts::SIGXFSZ, Arc::default()));
        }
        Self(caught)
    }

    pub fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed) != 0
    }

    /// Dies of the signal, if one came: only that tells a shell to stop its loop too.
    pub fn pass_on(&self) {
        if self.has_come() {
            drop(low_level::emulate_default_handler(self.0.load(Ordering::Relaxed) as c_int));
        }
    }
}
