// A prefix sum over one workgroup. Allocating from it, rather than from an atomic counter, gives
// the same order and the same losses on every run.

#import core/dispatch

struct Scan {
    before: u32,
    total: u32,
}

var<workgroup> scan_values: array<u32, LANES>;

// Every lane must call this, from uniform control flow.
fn scan_workgroup(value: u32, lane: u32) -> Scan {
    scan_values[lane] = value;
    workgroupBarrier();
    var scan = Scan();
    for (var other = 0u; other < LANES; other++) {
        let term = scan_values[other];
        scan.before += select(0u, term, other < lane);
        scan.total += term;
    }
    return scan;
}
