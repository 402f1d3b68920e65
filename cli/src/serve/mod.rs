#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self) -> anyhow::Result<std::process::ExitCode> {
        anyhow::bail!("not built yet")
    }
}
