//! A tile of blue noise: neighbouring values differ as much as they can, so errors blur away.

const SIDE: usize = 32;

/// Each of 1,024 even steps from 0 to 1, given in turn to the emptiest spot that is left.
pub(crate) fn tile() -> Vec<f32> {
    let wrapped = |offset: usize| offset.min(SIDE - offset) as f32;
    let crowding =
        |at: usize| (-(wrapped(at % SIDE).powi(2) + wrapped(at / SIDE).powi(2)) / 7.0).exp();
    let crowding: Vec<f32> = (0..SIDE * SIDE).map(crowding).collect();
    // A faint scramble breaks the ties that would otherwise make a lattice.
    let mut crowd: Vec<f32> =
        (0..SIDE * SIDE).map(|at| (at * at * 7919 % 1009) as f32 * 1e-5).collect();
    let mut values = vec![0.0; SIDE * SIDE];
    for rank in 0..SIDE * SIDE {
        let emptiest =
            (0..SIDE * SIDE).min_by(|a, b| crowd[*a].total_cmp(&crowd[*b])).unwrap_or_default();
        values[emptiest] = (rank as f32 + 0.5) / (SIDE * SIDE) as f32;
        for (at, crowd) in crowd.iter_mut().enumerate() {
            *crowd += crowding[(at + SIDE - emptiest % SIDE) % SIDE
                + (at / SIDE + SIDE - emptiest / SIDE) % SIDE * SIDE];
        }
        crowd[emptiest] = f32::INFINITY;
    }
    values
}

#[test]
fn blocks_average_far_better_than_white_noise_would() {
    let tile = tile();
    let block = |corner: usize| {
        (0..16)
            .map(|at| tile[(corner + at % 4) % SIDE + (corner / SIDE + at / 4) % SIDE * SIDE])
            .sum::<f32>()
            / 16.0
    };
    let variance =
        (0..SIDE * SIDE).map(|corner| (block(corner) - 0.5).powi(2)).sum::<f32>() / 1024.0;
    assert!(variance < 0.3 / 12.0 / 16.0, "{variance}");
}
