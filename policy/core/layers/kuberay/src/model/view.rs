//! How views are declared.

use std::marker::PhantomData;
use std::ops::Deref;

use rayward_base::finding::Locate;
use rayward_base::tree::{Field, Node, Place, key};

/// A typed way to look at a field.
pub trait View<'a>: Copy {
    /// Looks at `field` in this way.
    fn over(field: Field<'a>) -> Self;

    /// Looks at `node` in this way.
    fn of(node: &'a Node) -> Self {
        Self::over(node.field())
    }
}

impl<'a> View<'a> for Field<'a> {
    fn over(field: Field<'a>) -> Self {
        field
    }
}

/// A list whose items are seen as `T`.
#[derive(Clone, Copy, Debug)]
pub struct List<'a, T>(Field<'a>, PhantomData<T>);

impl<'a, T: View<'a>> List<'a, T> {
    /// The items.
    pub fn iter(
        self,
    ) -> impl ExactSizeIterator<Item = T> + DoubleEndedIterator + Clone + use<'a, T> {
        self.0.items().map(T::over)
    }

    /// The first item, which may be absent.
    pub fn first(self) -> T {
        T::over(self.0.item(0))
    }

    /// The first item whose `name` is this one.
    pub fn named(self, name: &str) -> Option<T> {
        self.0
            .items()
            .find(|item| item.at(key!("name")).str() == Some(name))
            .map(T::over)
    }

    /// The last item whose `name` is this one. Of several env entries, that is the one that counts.
    pub fn last_named(self, name: &str) -> Option<T> {
        self.0
            .items()
            .rfind(|item| item.at(key!("name")).str() == Some(name))
            .map(T::over)
    }
}

impl<'a, T: View<'a>> View<'a> for List<'a, T> {
    fn over(field: Field<'a>) -> Self {
        Self(field, PhantomData)
    }
}

impl<'a, T> Deref for List<'a, T> {
    type Target = Field<'a>;

    fn deref(&self) -> &Field<'a> {
        &self.0
    }
}

impl<T> Locate for List<'_, T> {
    fn locate(&self) -> Place {
        self.0.place()
    }
}

/// Declares views. An accessor is `method: "key"`, then `=> View` or `=> [View]` unless it is a
/// plain field:
///
/// ```text
/// /// A Pod.
/// Pod { kind: "kind", spec: "spec" => PodSpec }
/// ```
///
/// gives a type `Pod`, whose `kind()` returns a `Field` and whose `spec()` returns a `PodSpec`.
#[macro_export]
macro_rules! views {
    (@type) => { rayward_base::tree::Field<'a> };
    (@type [$item:ident]) => { $crate::model::List<'a, $item<'a>> };
    (@type $view:ident) => { $view<'a> };
    ($(
        $(#[doc = $doc:literal])+
        $view:ident { $($method:ident: $key:literal $(=> $type:tt)?),* $(,)? }
    )+) => {$(
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug)]
        pub struct $view<'a>(rayward_base::tree::Field<'a>);

        impl<'a> $view<'a> {$(
            #[doc = concat!("`", $key, "`")]
            pub fn $method(self) -> $crate::model::views!(@type $($type)?) {
                $crate::model::View::over(self.0.at(rayward_base::key!($key)))
            }
        )*}

        impl<'a> $crate::model::View<'a> for $view<'a> {
            fn over(field: rayward_base::tree::Field<'a>) -> Self {
                Self(field)
            }
        }

        impl<'a> std::ops::Deref for $view<'a> {
            type Target = rayward_base::tree::Field<'a>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl rayward_base::finding::Locate for $view<'_> {
            fn locate(&self) -> rayward_base::tree::Place {
                self.0.place()
            }
        }
    )+};
}
