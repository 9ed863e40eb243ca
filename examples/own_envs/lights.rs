//! The rules of Lights Out in Rust. lights.h declares these functions, and lights.c calls them.
//!
//! A panic cannot unwind into C, and so aborts the process.

use std::ffi::c_void;

const SIDE: usize = 5;
const CELLS: usize = SIDE * SIDE;

/// One env's state, with the layout of `lights_board` in lights.h.
#[repr(C)]
pub struct Board {
    is_on: [u8; CELLS],
}

extern "C" {
    fn lights_random_integer(random: *mut c_void, low: i32, high: i32) -> i32;
}

/// Clears the board, and then presses random cells.
///
/// # Safety
///
/// `random` must point to the env's `shoal_random`.
#[no_mangle]
pub unsafe extern "C" fn lights_scramble(board: &mut Board, random: *mut c_void, presses: i32) {
    board.is_on = [0; CELLS];
    for _ in 0..presses {
        lights_press(board, lights_random_integer(random, 0, CELLS as i32));
    }
}

/// Presses a cell, and returns whether every light is then off.
#[no_mangle]
pub extern "C" fn lights_press(board: &mut Board, cell: i32) -> bool {
    let (row, column) = (cell as usize / SIDE, cell as usize % SIDE);
    for (other, light) in board.is_on.iter_mut().enumerate() {
        if row.abs_diff(other / SIDE) + column.abs_diff(other % SIDE) <= 1 {
            *light ^= 1;
        }
    }
    board.is_on.iter().all(|&light| light == 0)
}
