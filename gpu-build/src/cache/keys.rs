//! The recipes under which results are filed.

use crate::front::clang::device_headers;
use crate::model::spec::{Math, ModuleSpec};
use crate::model::target::Target;
use crate::model::unit::Unit;
use crate::support::digest::{Digest, Fields};
use crate::support::memo::Memo;
use crate::toolchain::{Installation, Settings};
use std::sync::LazyLock;

/// Results are stored in that crate's types, and made with its rules for names and sizes.
static DESCRIPTOR_SOURCES: LazyLock<Digest> = LazyLock::new(|| {
    let mut fields = Fields::default();
    for (name, text) in gpu_descriptor::SOURCES {
        fields.add(name).add(text);
    }
    fields.digest()
});

pub(crate) struct Keys<'a> {
    installation: &'a Installation,
    settings: &'a Settings,
    /// By target, and by whether the vendor's math library takes part.
    targets: Memo<(Target, bool), Digest>,
}

impl<'a> Keys<'a> {
    pub(super) fn new(installation: &'a Installation, settings: &'a Settings) -> Self {
        Self {
            installation,
            settings,
            targets: Memo::default(),
        }
    }

    /// `sources` are the hashes of the module's files.
    pub fn unit(&self, unit: Unit<'_>, sources: &[Digest]) -> Digest {
        let mut fields = Fields::default();
        sources.iter().for_each(|source| _ = fields.add(source));
        fields
            .add(self.options(unit.module, unit.target))
            .add(format!("{} {:?}", unit.interface_only, unit.dumps))
            .digest()
    }

    /// For whatever is made from a module with its options, whatever its files hold.
    pub fn options(&self, module: &ModuleSpec, target: &Target) -> Digest {
        let key = (target.clone(), module.math == Math::Vendor);
        let rustc = self.settings.rust.as_ref().filter(|_| module.is_rust());
        Fields::default()
            .add(self.targets.get(key, || self.target(target, module.math)))
            .add(format!("{:?}", rustc.map(|it| (&it.version, &it.cfgs))))
            .add(format!("{:?}", module.as_compiled(&self.settings.paths)))
            .digest()
    }

    /// Only the clang that made such a file can read it.
    pub(super) fn precompiled_header(&self, arguments: Digest) -> Digest {
        let clang = self.installation.identity(&Target::Cpu, Math::Portable);
        Fields::default().add(clang).add(arguments).digest()
    }

    fn target(&self, target: &Target, math: Math) -> Digest {
        let namespace = if target.is_linked() {
            &self.settings.namespace
        } else {
            ""
        };
        Fields::default()
            .add(env!("CARGO_PKG_VERSION"))
            .add(env!("GPU_BUILD_SOURCE_HASH"))
            .add(*DESCRIPTOR_SOURCES)
            .add(device_headers::prelude_digest())
            .add(self.installation.identity(target, math))
            .add(target.name())
            .add(&self.settings.triple)
            .add(namespace)
            .digest()
    }
}
