//! Holds back Ctrl-C and its kin until the half-written output has been removed.

use std::{
    ffi::c_int,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
};

use signal_hook::{consts, flag, low_level};

#[derive(Default)]
pub struct Interrupt {
    /// The number of the signal that has come, or 0.
    caught: Arc<AtomicUsize>,
    /// Once set, signals end the process again.
    is_over: Arc<AtomicBool>,
}

impl Interrupt {
    pub fn catch() -> Self {
        let Self { caught, is_over } = Self::default();
        // Registering fails only for signals that cannot be caught.
        let catch = |signal: c_int| {
            drop(flag::register_usize(signal, caught.clone(), signal as usize));
            drop(flag::register_conditional_default(signal, is_over.clone()));
        };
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
        Self { caught, is_over }
    }

    pub fn has_come(&self) -> bool {
        self.caught.load(Ordering::Relaxed) != 0
    }

    /// Dies of the signal, if one came: only that tells a shell to stop its loop too.
    pub fn pass_on(self) {
        self.is_over.store(true, Ordering::SeqCst);
        if self.has_come() {
            drop(low_level::emulate_default_handler(self.caught.load(Ordering::Relaxed) as c_int));
        }
    }
}
