//! The tools of each capability, for a server that offers several.

use crate::state::home::Home;
use crate::state::owner::{self, Harness};
use crate::state::setup::Capability;
use crate::tools::{Spec, Tools};
use crate::{browser, compress, desktop};

pub fn specs(capability: Capability, harness: Harness) -> Vec<Spec> {
    match capability {
        Capability::Browser => browser::specs(harness),
        Capability::Loop => compress::specs(),
        Capability::Desktop => desktop::specs(),
    }
}

pub fn open(capability: Capability) -> Box<dyn Tools> {
    match capability {
        Capability::Browser => browser::tools(),
        Capability::Loop => compress::tools(),
        Capability::Desktop => desktop::tools(chrome_pids),
    }
}

fn chrome_pids(home: &Home) -> Vec<u32> {
    owner::records(home)
        .filter_map(|record| browser::status(home, &record.owner))
        .map(|status| status.chrome_pid)
        .collect()
}
