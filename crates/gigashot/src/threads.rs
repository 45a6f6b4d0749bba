//! Keeps loading and building to the threads that the options allow.

use gigashot_image::OutputOptions;

use crate::Error;

/// Runs `work` on a rayon pool of the size asked for: the current one, if that will do.
pub(crate) fn on_threads<T: Send>(options: &OutputOptions, work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    // Asking the size of the global pool would start it.
    let is_in_such_a_pool =
        || rayon::current_thread_index().is_some() && rayon::current_num_threads() == options.thread_count();
    if options.threads.is_none() || is_in_such_a_pool() {
        // From outside the pool, each parallel step would wait for a thread to wake, twice.
        return Ok(rayon::scope(|_| work()));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.thread_count()).build();
    Ok(pool.map_err(|error| Error::Threads(error.to_string()))?.install(work))
}
