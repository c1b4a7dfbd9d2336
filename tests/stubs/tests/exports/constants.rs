pub const TILE: u32 = 16;
pub mod blur {
    pub const RADIUS: i32 = 3;
    pub mod detail {
        pub const radius: i32 = 4;
    }
    pub mod edges {
        pub const WIDTH: i32 = 5;
    }
}
