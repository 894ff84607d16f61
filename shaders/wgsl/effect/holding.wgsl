// Where each instance's points lie in a system's store.
//
// Points are dense, and sorted by instance and then by birth. Each step moves the survivors up and
// puts an instance's newborn behind them. The places come from prefix sums, so they are the same on
// every run.
//
// A ledger starts with a `Holding` for the whole of each system, and goes on with one for each
// instance of each system.

struct Holding {
    first: u32,
    count: u32,
    // Before the newest step.
    older_first: u32,
    older_count: u32,
    survivors: u32,
    // Among the newborn of all instances.
    first_birth: u32,
    // Of its first newborn.
    serial: u32,
    // The `run` of the instance that the points belong to.
    run: u32,
    // Points that found no room, since the effect was loaded.
    dropped: u32,
}
